# The course on Binder, or with conda: conda env create -f environment.yml
# Binder reads the Python version only in the form python=X.Y, and installs milviz only if
# the pip section asks for it. The rest repeats pyproject.toml, so that conda provides all
# but math-core, which pip fetches.
name: milviz
channels:
  - conda-forge
dependencies:
  - python=3.12
  - anywidget>=0.9.21
  - beautifulsoup4>=4.13
  - contourpy>=1.2.1
  - ipywidgets>=7.7.1
  - jinja2>=3.1.5
  - joblib>=1.4
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - linkify-it-py>=2.0
  - markdown-it-py>=3.0
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - nbclient>=0.10
  - nbconvert>=7.16
  - numpy>=2.0
  - openpyxl>=3.1
  - pandas>=2.2.2
  - pillow>=10.3
  - platformdirs>=4
  - plotly>=5.24.1
  - pooch>=1.8
  - pygments>=2.17
  - scikit-learn>=1.6
  - scipy>=1.13
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - voila>=0.5.8
  - pip
  - pip:
      - -e .
