"""What each page shows. `content` returns the variables of the template that has the module's name."""
