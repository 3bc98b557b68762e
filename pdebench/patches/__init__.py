"""A domain cut into patches, with quadrature on the patches and on the seams between them."""
