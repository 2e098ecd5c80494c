"""Takes files, folders and archives, and hands each file to the app that knows its kind."""
