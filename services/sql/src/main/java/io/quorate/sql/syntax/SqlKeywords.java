package io.quorate.sql.syntax;

import java.util.Set;

/** The words that cannot be names unless they are quoted. */
final class SqlKeywords {
    private static final Set<String> RESERVED = setOf("""
            ALL AND ANY ARRAY AS BETWEEN CASE CAST CHECK CONSTRAINT CROSS CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP
            CURRENT_USER DEFAULT DISTINCT ELSE END EXCEPT EXISTS FALSE FETCH FOR FOREIGN FROM FULL GROUP HAVING ILIKE IN
            INNER INTERSECT INTERVAL INTO IS JOIN LATERAL LEFT LIKE LIMIT LOCALTIME LOCALTIMESTAMP MINUS NATURAL NOT NULL
            OFFSET ON OR ORDER PRIMARY QUALIFY REGEXP RETURNING RIGHT ROWNUM SELECT SESSION_USER SET SOME SYSTEM_USER
            TABLE THEN TRUE UNION UNIQUE USING VALUES WHEN WHERE WINDOW WITH _ROWID_""");

    /** Words and symbols of other dialects, so that meeting one is a refusal rather than a syntax error. */
    private static final Set<String> REFUSED = setOf("""
            ARRAY AT COLLATE CURRENT_USER DEFERRABLE DEFERRED ENGINE EXCLUDE FULL GROUPS LATERAL NOCHECK NOWAIT PERCENT
            QUALIFY REGEXP RETURNING ROWNUM SESSION_USER SKIP SYSTEM_USER TIES WINDOW _ROWID_ @ [ ~ & |""");

    private SqlKeywords() {}

    static boolean isReserved(String word) {
        return RESERVED.contains(word);
    }

    static boolean isRefused(String word) {
        return REFUSED.contains(word);
    }

    static Set<String> setOf(String words) {
        return Set.of(words.split("\\s+"));
    }
}
