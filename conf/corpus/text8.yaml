dataset: text8
