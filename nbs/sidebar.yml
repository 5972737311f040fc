# The reading order. Where a folder is given, its pages follow the numbers in their file names.
# A new page in moments/ or decompositions/ must be listed here. Any other appears by itself.
website:
  sidebar:
    contents:
      - { href: index.ipynb, text: Start here }
      - in_an_hour.ipynb
      - section: "Part I: Topic models"
        contents:
          - { href: mixture/01_model.ipynb, text: "1. Two topic models" }
          - { href: mixture/02_generator.ipynb, text: "2. Drawing a corpus" }
          - { href: mixture/03_toy.ipynb, text: "3. A toy corpus" }
          - { href: mixture/04_distance.ipynb, text: "4. Measuring the error" }
      - section: "Part II: Moments"
        contents:
          - { href: moments/00_equations.ipynb, text: "5. From the model to its moments" }
          - { href: moments/07_triples.ipynb, text: "6. One triple from each document" }
          - { href: moments/04_weighting.ipynb, text: "7. Every triple, weighted" }
          - { href: moments/06_dirichlet.ipynb, text: "8. The moments of LDA" }
          - { href: moments/09_estimators.ipynb, text: "9. The estimators compared" }
          - { href: moments/10_bounds.ipynb, text: "10. How many documents?" }
      - section: "Part III: Algorithms"
        contents:
          - { href: decompositions/01_whitening.ipynb, text: "11. Whitening" }
          - { href: decompositions/02_power.ipynb, text: "12. The power method" }
          - { href: decompositions/03_orthogonal_power.ipynb, text: "13. The orthogonalised power method" }
          - { href: decompositions/04_svtd.ipynb, text: "14. SVTD" }
          - { href: decompositions/05_svd.ipynb, text: "15. One random slice" }
          - { href: decompositions/06_jad.ipynb, text: "16. Joint diagonalisation" }
          - { href: decompositions/09_als.ipynb, text: "17. Alternating least squares" }
          - { href: decompositions/10_aoadmm.ipynb, text: "18. AO-ADMM" }
          - { href: decompositions/12_limits.ipynb, text: "19. More topics than words" }
      - section: "Part IV: The experiments"
        contents: experiments/*
      - section: "Part V: Beyond the sources"
        contents:
          - { href: moments/05_operators.ipynb, text: "20. Moments without the tensor" }
          - { href: decompositions/11_newton.ipynb, text: "21. Newton's method" }
          - { href: what_fit_runs.ipynb, text: "22. What fit runs" }
      - section: Guides
        contents:
          - auto: guides/*
          - decompositions/15_choosing.ipynb
      - benchmarks.ipynb
      - section: Reference
        contents:
          - reference.qmd
          - notation.ipynb
          - sources.ipynb
      - section: Internals
        contents:
          - contributing.ipynb
          - section: Kinds of moments
            contents:
              - moments/01_interface.ipynb
              - moments/02_dense.ipynb
              - moments/03_exact.ipynb
              - moments/08_small.ipynb
          - section: Parts of the algorithms
            contents:
              - decompositions/00_lanczos.ipynb
              - decompositions/07_starts.ipynb
              - decompositions/08_alternating.ipynb
              - decompositions/13_auto.ipynb
              - decompositions/14_dispatch.ipynb
          - { section: Files, contents: files/* }
          - { section: Text, contents: text/* }
          - { section: The corpus, contents: corpus/* }
          - { section: Engines, contents: engine/* }
          - { section: Models, contents: models/* }
          - { section: Fitting, contents: fitting/* }
          - { section: Judging a fit, contents: evaluation/* }
          - { section: Questions to a model, contents: analysis/* }
          - { section: Plots and reports, contents: show/* }
          - { section: scikit-learn, contents: sklearn_api/* }
          - { section: The command line, contents: cli/* }
