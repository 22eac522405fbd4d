package io.quorate.jdbc.protocol;

/**
 * The limits that both the driver and the service check. The cluster's {@code request.max-bytes} also limits each whole
 * message.
 */
public final class SqlProtocolLimits {
    public static final int SQL_BYTES = 1 << 20;
    public static final int PARAMETERS = 65_535;
    public static final int COLUMNS = 16_384;

    /** The most parameter sets in one {@link StatementCall}. The driver splits a longer batch. */
    public static final int BATCH_SETS = 1024;

    /** The most steps in one transaction. */
    public static final int STEPS = 1 << 20;

    /**
     * A page ends with the row that brings it to this size. Digests depend on where pages end, so changing this would
     * make old logs replay differently.
     */
    public static final int PAGE_BYTES = 256 << 10;

    /** The most pages in one result, which therefore holds about 1 GiB. */
    public static final int PAGES = 4096;

    /** The most grants for one statement. */
    public static final int RESERVATIONS = 64;

    /** The largest encoding of a reservation request or a grant. */
    public static final int RESERVATION_BYTES = 64 << 10;

    /** The most digits of a decimal, and the largest scale in either direction. */
    public static final int DECIMAL_DIGITS = 100_000;

    private SqlProtocolLimits() {}
}
