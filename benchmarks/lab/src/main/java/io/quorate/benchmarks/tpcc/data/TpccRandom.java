package io.quorate.benchmarks.tpcc.data;

import java.math.BigDecimal;
import java.util.List;
import java.util.SplittableRandom;

/** Generates the random values that the TPC-C specification prescribes in clauses 2.1.6 and 4.3.2. Not thread-safe. */
public final class TpccRandom {
    private static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final List<String> SYLLABLES =
            List.of("BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING");

    // The two constants for last names must differ by 65 to 119, but not by 96 or 112.
    private static final int LOADED_NAME_OFFSET = 101;
    private static final int WANTED_NAME_OFFSET = 181;
    private static final int CUSTOMER_OFFSET = 613;
    private static final int ITEM_OFFSET = 4099;

    private final TpccScale scale;
    private final SplittableRandom random;

    public TpccRandom(TpccScale scale, long seed) {
        this.scale = scale;
        this.random = new SplittableRandom(seed);
    }

    /** Returns a number from {@code least} to {@code most}, both included. */
    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    public boolean percent(int chance) {
        return between(1, 100) <= chance;
    }

    public BigDecimal decimal(int leastUnits, int mostUnits, int places) {
        return BigDecimal.valueOf(between(leastUnits, mostUnits), places);
    }

    public int district() {
        return between(1, TpccScale.DISTRICTS);
    }

    public int customer() {
        return nonUniform(1023, 1, scale.customers(), CUSTOMER_OFFSET);
    }

    public int item() {
        return nonUniform(8191, 1, scale.items(), ITEM_OFFSET);
    }

    /** Another warehouse, if there is one. */
    public int remote(int home) {
        return scale.warehouses() == 1
                ? home
                : (home - 1 + between(1, scale.warehouses() - 1)) % scale.warehouses() + 1;
    }

    /**
     * Returns a customer's last name for the initial load. The first customers take each name in turn, so that every
     * name exists.
     */
    String lastNameOf(int customer) {
        return lastName(
                customer <= scale.lastNames()
                        ? customer - 1
                        : nonUniform(255, 0, scale.lastNames() - 1, LOADED_NAME_OFFSET));
    }

    public String wantedLastName() {
        return lastName(nonUniform(255, 0, scale.lastNames() - 1, WANTED_NAME_OFFSET));
    }

    String text(int shortest, int longest) {
        char[] text = new char[between(shortest, longest)];
        for (int i = 0; i < text.length; i++) {
            text[i] = LETTERS.charAt(random.nextInt(LETTERS.length()));
        }
        return new String(text);
    }

    String digits(int length) {
        StringBuilder digits = new StringBuilder(length);
        while (digits.length() < length) {
            digits.append(between(0, 9));
        }
        return digits.toString();
    }

    /** Returns an item's description. One in ten contains the word "ORIGINAL". */
    String description() {
        String text = text(26, 50);
        if (!percent(10)) {
            return text;
        }
        String mark = "ORIGINAL";
        int at = between(0, text.length() - mark.length());
        return text.substring(0, at) + mark + text.substring(at + mark.length());
    }

    /** The numbers from 1 to the count, in a random order. */
    int[] shuffled(int count) {
        int[] numbers = new int[count];
        for (int i = 0; i < count; i++) {
            int other = between(0, i);
            numbers[i] = numbers[other];
            numbers[other] = i + 1;
        }
        return numbers;
    }

    /** The specification's non-uniform random function, NURand. */
    private int nonUniform(int spread, int least, int most, int offset) {
        return ((between(0, spread) | between(least, most)) + offset) % (most - least + 1) + least;
    }

    private static String lastName(int number) {
        return SYLLABLES.get(number / 100) + SYLLABLES.get(number / 10 % 10) + SYLLABLES.get(number % 10);
    }
}
