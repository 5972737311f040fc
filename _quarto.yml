# The book's settings. nbs/_quarto.yml includes this file, so paths are relative to nbs/.
# Nothing here may load from the network: .ci/check_site.py checks the result.
website:
  page-navigation: true
  search:
    location: sidebar
    type: textbox
  sidebar:
    style: docked
    collapse-level: 1

format:
  html:
    css: styles.css
    toc: true
    html-math-method: mathml
    code-overflow: scroll
    grid:
      sidebar-width: 280px
      body-width: 920px
      margin-width: 200px
    filters:
      - at: post-quarto
        path: equations.lua

# (1) to (8) are the paper's equations on every page, so a page numbers its own in roman.
crossref:
  eq-labels: roman i
  eq-prefix: equation

# Pages show the outputs stored in the notebooks.
execute:
  enabled: false
