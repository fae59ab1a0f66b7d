"""The kinds of resource, one to a file. `data.language.KINDS` lists them."""
