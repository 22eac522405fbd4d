package io.quorate.sql.portable.translate.dialect;

import io.quorate.jdbc.protocol.ConnectionTimeZone;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Writes a time zone's rules as an SQL expression that converts a timestamp between UTC and local time. No engine may
 * look the zone up by name, since each has its own edition of the rules.
 *
 * <p>The expression is a CASE with a branch for each past change of the offset, and a formula for the regular years, in
 * which the same yearly rules repeat.
 */
public final class ZoneOffsetSql {
    /**
     * The steps for finding a zone's changes. They are charged even if the result is cached, so that the cache cannot
     * affect an outcome.
     */
    public static final int STEPS = 10_000;

    /** No zone changed its offset before this year. */
    private static final int FIRST_YEAR = 1800;

    /** From this year on, every zone follows its yearly rules alone. */
    private static final int REGULAR_YEAR = 2101;

    /** This many consecutive years include every combination of first weekday and leap year. */
    private static final int CYCLE_YEARS = 28;

    /** No zone changes twice within a day. */
    private static final int SAMPLE_SECONDS = 24 * 60 * 60;

    /** Limits the branches of the CASE, because HSQLDB recurses once for each WHEN. */
    private static final int MAX_CHANGES = 400;

    private static final int MAX_YEARLY_CHANGES = 4;
    private static final int KEPT = 64;
    private static final LocalDateTime END = LocalDate.of(10_000, 1, 1).atStartOfDay();
    private static final DateTimeFormatter LITERAL = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);
    private static final DateTimeFormatter WITHIN_YEAR = DateTimeFormatter.ofPattern("MddHHmmss", Locale.ROOT);
    private static final Map<List<Object>, ZoneOffsetSql> KNOWN = new ConcurrentHashMap<>();

    /** A change of the offset, which is given in seconds before and after it. */
    private record Change(LocalDateTime at, int before, int after) {
        String withinYear() {
            return WITHIN_YEAR.format(at);
        }
    }

    private final int first;

    /** The changes before the regular years, the latest first. */
    private final List<Change> irregular = new ArrayList<>();

    /** The changes within a regular year, by that year's {@link #calendar}. */
    private final Map<Integer, List<Change>> yearly = new TreeMap<>();

    private final int regularFrom;
    private final int sign;

    private ZoneOffsetSql(ConnectionTimeZone zone, boolean ofLocal) {
        this.sign = ofLocal ? -1 : 1;
        this.first = zone.offsetAt(startOf(FIRST_YEAR)).getTotalSeconds();
        Map<Integer, List<Change>> years = changes(zone, ofLocal).stream()
                .collect(Collectors.groupingBy(change -> change.at().getYear()));
        int year = REGULAR_YEAR + CYCLE_YEARS - 1;
        for (; year >= FIRST_YEAR; year--) {
            List<Change> own = years.getOrDefault(year, List.of());
            if (!pattern(yearly.computeIfAbsent(calendar(year), unknown -> own)).equals(pattern(own))) {
                break;
            }
        }
        this.regularFrom = year + 1;
        IntStream.range(FIRST_YEAR, regularFrom)
                .forEach(earlier -> years.getOrDefault(earlier, List.of()).forEach(change -> irregular.add(0, change)));
        boolean alike = yearly.values().stream()
                        .map(changes -> changes.stream().map(Change::after).toList())
                        .distinct()
                        .count()
                == 1;
        // The offset of the last days must be known, to tell which moments are moved past the end.
        boolean late = yearly.values().stream()
                .flatMap(List::stream)
                .anyMatch(change ->
                        change.at().plusDays(2).getYear() > change.at().getYear());
        if (regularFrom > REGULAR_YEAR
                || !alike
                || late
                || model().size() > MAX_YEARLY_CHANGES
                || irregular.size() > MAX_CHANGES) {
            throw DialectErrors.unsupported("Converting a column into or out of a time zone with such irregular rules");
        }
    }

    /**
     * Returns the conversion for a time zone.
     *
     * @param ofLocal whether it converts local times to UTC, and not the reverse
     */
    public static ZoneOffsetSql of(ConnectionTimeZone zone, boolean ofLocal) {
        if (KNOWN.size() > KEPT) {
            KNOWN.clear();
        }
        return KNOWN.computeIfAbsent(List.of(zone, ofLocal), unknown -> new ZoneOffsetSql(zone, ofLocal));
    }

    /** Whether the offset never changes, so that {@link #moved} repeats its argument only once. */
    public boolean isFixed() {
        return irregular.isEmpty() && model().isEmpty();
    }

    /**
     * Writes the conversion of a timestamp expression. The result is capped at the end of the year 9999, beyond which
     * HSQLDB fails.
     */
    public String moved(String moment) {
        String moved = moment + " + CAST(" + secondsAt(moment) + " AS BIGINT) * INTERVAL '" + sign + "' SECOND";
        int last = !model().isEmpty()
                ? model().get(model().size() - 1).after()
                : irregular.isEmpty() ? first : irregular.get(0).after();
        return sign * last <= 0
                ? moved
                : "CASE" + from(moment, END.minusSeconds(Math.abs(last)), "TIMESTAMP '9999-12-31 23:59:59.999999'")
                        + " ELSE " + moved + " END";
    }

    private String secondsAt(String moment) {
        if (isFixed()) {
            return Integer.toString(first);
        }
        StringBuilder sql = new StringBuilder("CASE");
        if (!model().isEmpty()) {
            sql.append(from(moment, LocalDate.of(regularFrom, 1, 1).atStartOfDay(), inRegularYear(moment)));
        }
        irregular.forEach(change -> sql.append(from(moment, change.at(), Integer.toString(change.after()))));
        return sql.append(" ELSE ").append(first).append(" END").toString();
    }

    private String inRegularYear(String moment) {
        String withinYear = field("MONTH", moment) + " * 100000000 + " + field("DAY", moment) + " * 1000000 + "
                + field("HOUR", moment) + " * 10000 + " + field("MINUTE", moment)
                + " * 100 + FLOOR(EXTRACT(SECOND FROM "
                + moment + "))";
        String year = field("YEAR", moment);
        String calendar = lastWeekday(year) + " * 7 + " + lastWeekday("(" + year + " - 1)");
        StringBuilder sql = new StringBuilder("CASE");
        for (int i = model().size() - 1; i >= 0; i--) {
            sql.append(" WHEN ").append(withinYear).append(" >= CASE ").append(calendar);
            for (Map.Entry<Integer, List<Change>> each : yearly.entrySet()) {
                sql.append(" WHEN ")
                        .append(each.getKey())
                        .append(" THEN ")
                        .append(each.getValue().get(i).withinYear());
            }
            sql.append(" END THEN ").append(model().get(i).after());
        }
        return sql.append(" ELSE ")
                .append(model().get(0).before())
                .append(" END")
                .toString();
    }

    /** The changes of some regular year. Those of the others differ only in their days. */
    private List<Change> model() {
        return yearly.values().iterator().next();
    }

    private static List<Change> changes(ConnectionTimeZone zone, boolean ofLocal) {
        List<Change> changes = new ArrayList<>();
        long end = startOf(REGULAR_YEAR + CYCLE_YEARS);
        ZoneOffset before = zone.offsetAt(startOf(FIRST_YEAR));
        for (long second = startOf(FIRST_YEAR) + SAMPLE_SECONDS; second <= end; second += SAMPLE_SECONDS) {
            ZoneOffset after = zone.offsetAt(second);
            if (!after.equals(before)) {
                int old = before.getTotalSeconds();
                // A time that the clocks skip or repeat has the offset from before the change.
                int shift = ofLocal ? Math.max(old, after.getTotalSeconds()) : 0;
                changes.add(new Change(
                        LocalDateTime.ofEpochSecond(firstAfterChange(zone, second) + shift, 0, ZoneOffset.UTC),
                        old,
                        after.getTotalSeconds()));
            }
            before = after;
        }
        return changes;
    }

    /** The first second with the offset of this one, which the sample before it did not have. */
    private static long firstAfterChange(ConnectionTimeZone zone, long sample) {
        long before = sample - SAMPLE_SECONDS;
        long after = sample;
        while (after - before > 1) {
            long middle = before + (after - before) / 2;
            if (zone.offsetAt(middle).equals(zone.offsetAt(sample))) {
                after = middle;
            } else {
                before = middle;
            }
        }
        return after;
    }

    private static List<String> pattern(List<Change> year) {
        return year.stream()
                .map(change -> change.withinYear() + " " + change.before() + " " + change.after())
                .toList();
    }

    /** A number that two years share if their dates fall on the same days of the week. */
    private static int calendar(int year) {
        return lastWeekday(year) * 7 + lastWeekday(year - 1);
    }

    /** The day of the week of 31 December, from 0 for Sunday. */
    private static int lastWeekday(int year) {
        return (year + year / 4 - year / 100 + year / 400) % 7;
    }

    private static String lastWeekday(String year) {
        return "MOD(" + year + " + " + year + " / 4 - " + year + " / 100 + " + year + " / 400, 7)";
    }

    private static String from(String moment, LocalDateTime start, String result) {
        return " WHEN " + moment + " >= TIMESTAMP '" + LITERAL.format(start) + "' THEN " + result;
    }

    private static String field(String name, String moment) {
        return "CAST(EXTRACT(" + name + " FROM " + moment + ") AS BIGINT)";
    }

    private static long startOf(int year) {
        return LocalDate.of(year, 1, 1).atStartOfDay().toEpochSecond(ZoneOffset.UTC);
    }
}
