package io.quorate.sql.syntax;

import java.util.Map;
import java.util.Set;

/**
 * The names and synonyms of the functions that statements may call. Each depends only on its arguments, or on the
 * agreed time and randomness, so it gives the same value on every replica.
 */
public final class AllowedFunctions {
    static final Set<String> AGGREGATES = SqlKeywords.setOf("""
            COUNT SUM AVG MIN MAX EVERY BOOL_AND BOOL_OR STDDEV STDDEV_POP STDDEV_SAMP VARIANCE VAR_POP VAR_SAMP""");
    static final Set<String> JOINING = SqlKeywords.setOf("LISTAGG STRING_AGG GROUP_CONCAT");
    static final Set<String> WINDOWED = SqlKeywords.setOf("""
            ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE LAG LEAD FIRST_VALUE LAST_VALUE""");
    static final Set<String> RANDOM = SqlKeywords.setOf("RAND RANDOM_UUID");
    static final Set<String> FIELDS = SqlKeywords.setOf("""
            YEAR QUARTER MONTH DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND EPOCH DAY_OF_YEAR DOY ISO_WEEK
            ISO_WEEK_YEAR ISO_DAY_OF_WEEK ISODOW TIMEZONE_HOUR TIMEZONE_MINUTE""");

    /** The functions that copy a part of their argument. */
    static final Set<String> CUTTING = SqlKeywords.setOf("SUBSTRING LEFT RIGHT LTRIM RTRIM BTRIM");

    private static final Set<String> OTHERS = SqlKeywords.setOf("""
            COALESCE NULLIF GREATEST LEAST NVL2 ABS SIGN MOD CEIL FLOOR ROUND TRUNC SQRT PI POWER EXP LN LOG10 SIN COS
            TAN ASIN ACOS ATAN ATAN2 DEGREES RADIANS BITAND BITOR BITXOR BITNOT CHAR_LENGTH OCTET_LENGTH ASCII CHAR UPPER
            LOWER CONCAT CONCAT_WS REPLACE REPEAT LPAD RPAD LOCATE LAST_DAY""");

    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("IFNULL", "COALESCE"),
            Map.entry("NVL", "COALESCE"),
            Map.entry("CEILING", "CEIL"),
            Map.entry("TRUNCATE", "TRUNC"),
            Map.entry("POW", "POWER"),
            Map.entry("LENGTH", "CHAR_LENGTH"),
            Map.entry("CHARACTER_LENGTH", "CHAR_LENGTH"),
            Map.entry("CHR", "CHAR"),
            Map.entry("UCASE", "UPPER"),
            Map.entry("LCASE", "LOWER"),
            Map.entry("SUBSTR", "SUBSTRING"),
            Map.entry("RANDOM", "RAND"),
            Map.entry("UUID", "RANDOM_UUID"),
            Map.entry("GEN_RANDOM_UUID", "RANDOM_UUID"),
            Map.entry("TIMESTAMPADD", "DATEADD"),
            Map.entry("TIMESTAMPDIFF", "DATEDIFF"),
            Map.entry("DAYOFMONTH", "DAY"),
            Map.entry("DAY_OF_MONTH", "DAY"),
            Map.entry("DAYOFYEAR", "DAY_OF_YEAR"),
            Map.entry("NOW", "LOCALTIMESTAMP"),
            Map.entry("CURDATE", "CURRENT_DATE"),
            Map.entry("CURTIME", "LOCALTIME"));

    private AllowedFunctions() {}

    static String mainName(String name) {
        return SYNONYMS.getOrDefault(name, name);
    }

    static boolean isScalar(String name) {
        return OTHERS.contains(name) || CUTTING.contains(name) || RANDOM.contains(name);
    }

    /** Whether each call gives another value. */
    public static boolean isRandom(String name) {
        return RANDOM.contains(name);
    }
}
