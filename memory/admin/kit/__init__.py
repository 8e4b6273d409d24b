"""What the pages of the admin are built from. It imports none of them."""
