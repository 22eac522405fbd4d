package io.quorate.benchmarks.wan;

import io.quorate.text.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** The round-trip times between five sites, in milliseconds, as read from a CSV file. */
final class RoundTripMatrix {
    static final int SITES = 5;
    private static final int MOST_BYTES = 64 * 1024;
    private static final int LONGEST_MILLIS = 2000;

    final String name;
    final List<String> sites;
    private final double[][] millis;

    private RoundTripMatrix(String name, List<String> sites, double[][] millis) {
        this.name = name;
        this.sites = sites;
        this.millis = millis;
    }

    /**
     * Reads a file with a header that names the sites, and a row for each site. Cells may be separated by commas,
     * semicolons or tabs.
     */
    static RoundTripMatrix read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) > MOST_BYTES) {
            throw new IllegalArgumentException(file + " is not a file of at most " + MOST_BYTES + " bytes.");
        }
        List<String> lines = TextFile.read(file)
                .lines()
                .filter(line -> !line.matches("[\\s,;\"]*(#.*)?|(?i)\"?sep=.*"))
                .map(line -> TextFile.requireValid(line, file.toString()))
                .toList();
        String header = lines.isEmpty() ? "" : lines.get(0);
        String separator = header.contains("\t") ? "\t" : header.contains(";") ? ";" : ",";
        List<List<String>> rows = lines.stream()
                .map(line -> Stream.of(line.split(separator, -1))
                        .map(cell ->
                                cell.replace('"', ' ').replace('\u00a0', ' ').strip())
                        .toList())
                .toList();
        if (rows.size() != SITES + 1
                || rows.stream()
                        .anyMatch(row -> row.size() <= SITES
                                || row.stream().skip(SITES + 1).anyMatch(cell -> !cell.isEmpty()))) {
            throw new IllegalArgumentException(file + " must have a header and " + SITES
                    + " rows, each with a name and " + SITES + " round trips.");
        }
        List<String> sites = rows.get(0).subList(1, SITES + 1);
        double[][] millis = new double[SITES][SITES];
        for (int from = 0; from < SITES; from++) {
            List<String> row = rows.get(from + 1);
            if (!row.get(0).equalsIgnoreCase(sites.get(from))) {
                throw new IllegalArgumentException(
                        file + ": row " + (from + 1) + " must be of the site in column " + (from + 1) + ".");
            }
            for (int to = 0; to < SITES; to++) {
                String cell = from == to && row.get(to + 1).isEmpty()
                        ? "0"
                        : row.get(to + 1).replace(',', '.');
                if (!cell.matches("[0-9]{1,4}(\\.[0-9]{1,2})?") || Double.parseDouble(cell) > LONGEST_MILLIS) {
                    throw new IllegalArgumentException(file + ": row " + (from + 1) + ", column " + (to + 1)
                            + " must be 0 to " + LONGEST_MILLIS + " ms, with at most two decimals.");
                }
                millis[from][to] = Double.parseDouble(cell);
            }
        }
        return new RoundTripMatrix(String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", ""), sites, millis);
    }

    double roundTripMillis(int from, int to) {
        return millis[from][to];
    }

    double longestMillis() {
        return Stream.of(millis).flatMapToDouble(Arrays::stream).max().orElseThrow();
    }

    double[][] toArray() {
        return Stream.of(millis).map(double[]::clone).toArray(double[][]::new);
    }
}
