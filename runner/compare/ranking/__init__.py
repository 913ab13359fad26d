"""The models of one problem: their order, the tests between them, and the error of the winner."""
