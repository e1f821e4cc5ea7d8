# From the top of the checkout:
#   conda env create -f environment.yml && conda activate how-a-network-learns && course start
name: how-a-network-learns
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.15
  - pip
  # pip brings the libraries too, since conda-forge does not have them all for Python 3.15.
  - pip:
      - -e .[test]
