dataset: imdb
