"""The stages of reading an S-box: `text` finds the numbers, `layout` the entries, `numerals` their values."""
