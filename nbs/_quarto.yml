project:
  type: website
  output-dir: _docs

website:
  title: rawtorch
  search: true
  page-navigation: true
  sidebar:
    style: floating
    collapse-level: 1
    contents:
      - index.ipynb
      - section: Lessons
        contents: lessons/*.ipynb
      - section: Manual
        contents:
          - manual/phrasebook.ipynb
          - manual/learners.ipynb
          - manual/your_data.ipynb
          - manual/commands.ipynb
          - manual/model_folder.ipynb
          - manual/your_own_model.ipynb
          - manual/benchmarks.ipynb
      - section: API reference
        contents: api/**

filters:
  - source-links.lua

format:
  html:
    # A plain theme, as the others fetch their fonts from elsewhere.
    theme: default
    css: styles.css
    toc: true
    code-overflow: wrap
    tbl-colwidths: false
    grid:
      body-width: 1000px
    html-math-method: mathml
