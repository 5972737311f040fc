project:
  output-dir: _docs

website:
  title: "momlit"
  description: "Topic models by the method of moments: fast, and the same on every run"
