package io.quorate.jdbc.metadata;

/** The name and version under which the driver and the database appear. */
public final class ProductInfo {
    public static final String NAME = "Quorate";
    public static final String URL_PREFIX = "jdbc:quorate:";
    public static final int MAJOR = 2;
    public static final int MINOR = 0;
    public static final String VERSION = MAJOR + "." + MINOR + ".0";

    private ProductInfo() {}
}
