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
        contents: manual/*.ipynb
      - section: API reference
        contents: api/**

format:
  html:
    # A plain theme, as the others fetch their fonts from elsewhere.
    theme: default
    css: styles.css
    toc: true
    html-math-method: mathml
