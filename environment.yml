# The same pinned packages as run.py installs, inside a conda environment.
name: passchoice
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14 # as in .python-version
  - llvm-openmp # XGBoost needs it on macOS
  - pip
  - pip:
      - -r requirements.txt
      - -e .
