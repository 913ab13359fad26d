# Prints the rows that rpart gets wrong, pruned at its least cross-validated error and then by one standard error.
# The arguments are a table, and a file with a line of folds for each repeat.
library(rpart)
table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")
names(table) <- c(paste0("column", seq_len(ncol(table) - 1)), "outcome")
# rpart fails where the last class is absent from a training part, so the commonest comes last.
table$outcome <- factor(table$outcome, names(sort(base::table(table$outcome))))
folds <- as.matrix(read.table(commandArgs(TRUE)[2]))
control <- rpart.control(xval = 10, cp = 0, minsplit = 2, minbucket = 1, maxcompete = 0, maxsurrogate = 5 * anyNA(table))
set.seed(0)
wrong <- c(0, 0)
for (line in seq_len(nrow(folds))) for (fold in unique(folds[line, ])) {
  held <- folds[line, ] == fold
  tree <- rpart(outcome ~ ., table[!held, ], control = control)
  sizes <- tree$cptable
  least <- which.min(sizes[, "xerror"])
  within <- which(sizes[, "xerror"] <= sizes[least, "xerror"] + sizes[least, "xstd"])[1]
  wrong <- wrong + sapply(c(least, within), function(size) {
    sum(predict(prune(tree, sizes[size, "CP"] * (1 + 1e-9)), table[held, ], type = "class") != table$outcome[held])
  })
}
cat(wrong)
