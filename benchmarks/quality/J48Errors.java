// Prints the rows that Weka's J48 gets wrong, with its defaults (-C 0.25 -M 2).
// The arguments are a table as ARFF, and a file with a line of folds for each repeat.

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.TreeSet;
import weka.classifiers.trees.J48;
import weka.core.Instances;

public class J48Errors {
    public static void main(String[] arguments) throws Exception {
        Instances table = new Instances(Files.newBufferedReader(Path.of(arguments[0])));
        table.setClassIndex(table.numAttributes() - 1);
        int wrong = 0;
        for (String line : Files.readAllLines(Path.of(arguments[1]))) {
            String[] folds = line.split(" ");
            for (String fold : new TreeSet<>(Arrays.asList(folds))) {
                Instances train = new Instances(table, 0), held = new Instances(table, 0);
                for (int row = 0; row < folds.length; row++) {
                    (folds[row].equals(fold) ? held : train).add(table.instance(row));
                }
                J48 tree = new J48();
                tree.buildClassifier(train);
                for (int row = 0; row < held.numInstances(); row++) {
                    wrong += tree.classifyInstance(held.instance(row)) == held.instance(row).classValue() ? 0 : 1;
                }
            }
        }
        System.out.print(wrong);
    }
}
