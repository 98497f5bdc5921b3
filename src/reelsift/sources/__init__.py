"""From SOURCEs to the list of videos, with all that their sources say about them."""
