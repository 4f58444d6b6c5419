"""`python -m tomlplay.devtools.reference` writes docs/reference.md, docs/api.md and data/schema.json in a checkout."""

from tomlplay.devtools.reference.page import generated_files

for path, text in generated_files().items():
    path.write_text(text, "utf-8", newline="\n")
    print(f"Wrote {path}")
