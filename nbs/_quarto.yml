# docs/build_site.py copies this beside the staged notebooks. Nothing is executed: pages show the saved outputs.
project:
  type: website
  output-dir: _site

execute:
  enabled: false

website:
  title: abduction_tx
  page-navigation: true
  sidebar:
    style: docked
    search: true
    collapse-level: 1
    contents:
      - index.ipynb
      - { section: The core path, contents: "1_core/*.ipynb" }
      - { section: Tasks, contents: "2_tasks/*.ipynb" }
      - { section: Models, contents: "3_models/*.ipynb" }
      - { section: Your own, contents: "4_your_own/*.ipynb" }
      - glossary.ipynb
      - section: Manual
        contents:
          - docs/command-line.md
          - docs/api.md
          - docs/layers.md
          - docs/files.md
          - docs/models.md
          - docs/training.md
          - docs/formats.md
          - docs/departures.md
          - docs/results.md

format:
  html:
    theme: default
    toc: true
    tbl-colwidths: false # by content, not in equal parts
    code-summary: Solution
    html-math-method: mathml # needs no script and no network
    grid:
      sidebar-width: 260px
      body-width: 980px
      margin-width: 200px
    include-in-header:
      text: "<style>pre, pre code { font-size: 12px !important }</style>" # so that 120 columns fit
