name: Test and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  UV_PYTHON_DOWNLOADS: never

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          # The last one starts run.py, and the helper is tested on it. The book runs on the first.
          python-version: |
            3.14
            3.15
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
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/cache@v6
        with:
          path: .cache/open-*
          key: open-data-${{ hashFiles('helpers/passchoice/data/fetch.py') }}
      - id: pages
        uses: actions/configure-pages@v6
      - name: Build both editions
        env:
          SITE: ${{ steps.pages.outputs.base_url }}
        run: |
          python run.py book --data open --url "$SITE" --other-edition "$SITE/sample/"
          python run.py book --data sample --url "$SITE/sample" --other-edition "$SITE/"
          mv _build/sample/html _build/open/html/sample
      - uses: actions/upload-pages-artifact@v5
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
        uses: actions/deploy-pages@v5
