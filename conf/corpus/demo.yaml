dataset: demo
