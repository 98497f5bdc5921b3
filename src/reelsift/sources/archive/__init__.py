"""The Internet Archive, through its Scrape and Metadata APIs."""
