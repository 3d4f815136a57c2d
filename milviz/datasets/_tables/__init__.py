"""The rules of tables, from text to labelled rows. Readers follow them; `save` checks by them."""
