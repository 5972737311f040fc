project:
  type: website
  post-render: offline.lua

metadata-files: [../_quarto.yml, nbdev.yml, sidebar.yml]
