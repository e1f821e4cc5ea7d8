# From the top of the checkout:
#   conda env create -f environment.yml && conda activate how-a-network-learns && course start
name: how-a-network-learns
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - anywidget
  - ipywidgets
  - joblib
  - jupyterlab
  - matplotlib-base
  - nbval
  - numpy
  - pillow
  - pip
  # The course itself. pyproject.toml has the lowest versions, and pip adds the few small libraries left.
  - pip:
      - -e .[test]
