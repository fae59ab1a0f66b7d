"""Jobs that span the other packages."""
