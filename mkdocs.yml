site_name: viewshift
site_description: See what view-invariant action models have learned
strict: true
use_directory_urls: false # so that the site also opens from its files
exclude_docs: |
  make
  *.py
  __pycache__/
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs # comes with MkDocs, and has its own fonts
  highlightjs: false # it would fetch that; Pygments colours the code instead
  navigation_depth: 2
extra_css: [site.css]
markdown_extensions:
  - codehilite: { noclasses: true, guess_lang: false }
  - toc: { permalink: "#" }

nav:
  - Start:
      - index.md
      - tutorial.md
      - install.md
      - window.md
  - Data:
      - data.md
      - own-data.md
      - video.md
      - layouts.md
      - scene-flow.md
  - Models:
      - models.md
      - classifiers.md
      - training.md
      - reproducing.md
  - Measuring:
      - measures.md
      - comparing.md
      - robustness.md
      - explanations.md
  - Presenting:
      - figures.md
      - films.md
      - gallery.md
  - Programming:
      - api.md
      - commands.md
  - Reference:
      - reference/commands.md
      - reference/settings.md
      - reference/python.md
      - reference/joints.md
      - reference/methods.md
  - Project:
      - results.md
      - speed.md
      - contributing.md
      - architecture.md
      - changelog.md
