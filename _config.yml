# `passchoice book` runs the notebooks and lays them beside the pages of book/ before Jupyter Book reads this.
title: passchoice
author: The passchoice authors
copyright: "2027"
only_build_toc_files: true

execute:
  # papermill has already run them; Jupyter Book would carry on past a failed cell.
  execute_notebooks: "off"

repository:
  # Where a lone notebook gets the helper from. Fill it in when you publish a copy.
  url: ""

launch_buttons:
  binderhub_url: ""

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  config:
    myst_heading_anchors: 3
    autodoc_typehints: none
    autodoc_member_order: bysource
