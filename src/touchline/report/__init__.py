"""Results to one offline HTML page."""
