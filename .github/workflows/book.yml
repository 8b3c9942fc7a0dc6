name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11" }
          - { os: ubuntu-latest, python: "3.14" }
          - { os: macos-latest, python: "3.13" }
          - { os: windows-latest, python: "3.12" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: requirements*.txt
      - if: runner.os == 'macOS'
        run: brew install libomp
      - run: python run.py test

  build:
    if: github.event_name == 'push'
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pages: read
    env:
      PASSCHOICE_CACHE: ${{ github.workspace }}/.cache
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
          cache-dependency-path: requirements*.txt
      - uses: actions/cache@v4
        with:
          path: .cache/open-*
          key: open-data-${{ hashFiles('helpers/passchoice/data/fetch.py') }}
      - id: pages
        uses: actions/configure-pages@v5
      - name: Build both editions
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: |
          python run.py book --data open --url "$SITE" --other-edition "$SITE/sample/"
          python run.py book --data sample --url "$SITE/sample" --other-edition "$SITE/"
          mv _build/sample/html _build/open/html/sample
      - uses: actions/upload-pages-artifact@v3
        with:
          path: _build/open/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
