# `passchoice book` runs the notebooks and lays them beside the pages of book/ before Jupyter Book reads this.
title: passchoice
author: The passchoice authors
copyright: "2027"
logo: _static/logo.svg
only_build_toc_files: true

execute:
  # papermill has already run them; Jupyter Book would carry on past a failed cell.
  execute_notebooks: "off"

html:
  favicon: _static/logo.svg
  use_multitoc_numbering: false

latex:
  use_jupyterbook_latex: false

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath]

sphinx:
  recursive_update: true
  config:
    # In place of Jupyter Book's own list, which adds scripts and start-up time that we do not use.
    extensions:
      - myst_nb
      - jupyter_book
      - sphinx_external_toc
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_design
      - sphinx_togglebutton
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinx-mathjax-offline
      - pages
      - glossary
      - passages
    templates_path: [_templates]
    language: en
    # These have an ordinary meaning too, so they are linked only in the chapters that their entry names.
    everyday_terms: [above expected, accuracy, bar, baseline, credit, decision, definition, drift, expected,
      flag, floor, gain, importance, leak, level, miss, open, opportunity, points, precision, risk,
      smooth, spread]
    html_copy_source: false
    html_use_index: false
    myst_heading_anchors: 3
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_preserve_defaults: true
    napoleon_use_ivar: true
    default_role: literal
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_context:
      default_mode: auto
    html_theme_options:
      logo: { text: passchoice, alt_text: Home }
      home_page_in_toc: true
      toc_title: On this page
      search_bar_text: Search the book
      use_fullscreen_button: false
      navigation_with_keys: false # the arrow keys belong to the sliders
      footer_content_items: [extra-footer.html, credit.html]
      pygments_light_style: a11y-high-contrast-light
      pygments_dark_style: a11y-high-contrast-dark
  local_extensions:
    pages: _ext
