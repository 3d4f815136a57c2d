# Keeps Colab's copies of the lessons in the branch colab-main, which it replaces each time.
# Run by hand on another branch or a tag, it writes colab-NAME.
name: Colab

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: colab-${{ github.ref_name }}

jobs:
  copies:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - run: pip install .
      - name: Write and push the copies
        run: |
          milviz links "$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME" --colab "$RUNNER_TEMP/colab"
          git switch --orphan copies-for-colab
          git --work-tree "$RUNNER_TEMP/colab" add .
          git -c user.name=github-actions -c user.email=github-actions@users.noreply.github.com \
            commit -m "Copy the lessons of $GITHUB_SHA for Colab"
          git push --force origin "HEAD:refs/heads/colab-$GITHUB_REF_NAME"
