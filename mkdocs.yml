site_name: axcal
site_description: Can this LLM judge be trusted with this rubric?
strict: true
theme:
  name: readthedocs
  highlightjs: false
exclude_docs: |
  *.py
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            heading_level: 3
            separate_signature: true
            show_signature_annotations: true
            show_if_no_docstring: true
            inherited_members: true
            filters: ["!^_"]
nav:
  - index.md
  - tutorial.md
  - How to:
      - how-to/certifying.md
      - how-to/labelling.md
      - how-to/tuning.md
      - how-to/grading.md
      - how-to/release.md
      - how-to/monitoring.md
      - how-to/ci.md
      - how-to/kinds.md
      - how-to/import.md
      - how-to/reports.md
      - how-to/rubrics.md
      - how-to/agreement.md
      - how-to/experiments.md
      - how-to/generating.md
      - how-to/rewrites.md
      - how-to/adapters.md
      - how-to/foundry.md
      - how-to/datasets.md
  - Reference:
      - reference/config.md
      - reference/api.md
      - reference/files.md
      - reference/judges.md
      - reference/models.md
      - reference/running.md
      - reference/tuning.md
      - reference/certificates.md
      - reference/degradations.md
      - reference/agent-degradations.md
      - reference/glossary.md
  - Method:
      - method/evidence.md
      - method/labels.md
      - method/decision.md
      - method/anytime.md
      - method/raters.md
      - method/tuning.md
      - method/drift.md
      - method/monitoring.md
      - method/grading.md
      - method/query-quality.md
