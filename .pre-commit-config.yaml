# The linters that .ci/run uses, from the environment that ./run makes. Turn them on with .venv/bin/pre-commit install.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --force-exclude
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        types: [python]
        pass_filenames: false
      - id: import-contracts
        name: import contracts
        entry: .venv/bin/lint-imports
        language: system
        types: [python]
        pass_filenames: false
      - id: reference
        name: reference pages
        entry: .venv/bin/python docs/reference/make.py
        language: system
        files: ^(core|assets|docs/reference)/
        pass_filenames: false
