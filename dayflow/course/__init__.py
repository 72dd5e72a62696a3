"""The machinery of the course: tags, exercises and generated listings. See docs/authoring.md."""
