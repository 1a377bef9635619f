name: gradient-descent
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - ipywidgets>=8.1
  - jupyterlab>=4.5,<5
  - matplotlib-base>=3.9
  - numpy>=2.0
  - pandas>=2.2
  - pip
  - pip:
      - -e .
