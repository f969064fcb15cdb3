package main

func speed(*settings) error { return nil }
