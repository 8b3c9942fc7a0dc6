"""Build the site: run the chapters, lay out the pages, and publish them."""
