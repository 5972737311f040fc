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
      margin-width: 230px
    filters:
      - at: post-quarto
        path: equations.lua

# Arabic numbers are the paper's on every page, so a page counts its own in roman and in letters.
crossref:
  eq-labels: roman i
  eq-prefix: equation
  fig-labels: alpha A

# Pages show the outputs stored in the notebooks.
execute:
  enabled: false
