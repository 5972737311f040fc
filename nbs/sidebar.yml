# The reading order. Within a folder, pages follow the numbers in their file names.
website:
  sidebar:
    contents:
      - text: Start here
        href: index.ipynb
      - section: Guides
        contents: guides/*
      - notation.ipynb
      - section: 1. Topic models
        contents: mixture/*
      - section: 2. Moments
        contents: moments/*
      - section: 3. Decompositions
        contents: decompositions/*
      - section: 4. The papers, rerun
        contents: experiments/*
      - section: 5. From text to counts
        contents:
          - auto: files/*
          - auto: text/*
          - auto: corpus/*
      - section: 6. Speed and scale
        contents: engine/*
      - section: 7. Fitting
        contents:
          - auto: models/*
          - auto: fitting/*
      - section: 8. Judging a fit
        contents: evaluation/*
      - section: 9. Who says what
        contents: analysis/*
      - section: 10. Plots and reports
        contents: show/*
      - section: 11. scikit-learn
        contents: sklearn_api/*
      - section: 12. The command line
        contents: cli/*
      - benchmarks.ipynb
      - reference.qmd
      - contributing.ipynb
