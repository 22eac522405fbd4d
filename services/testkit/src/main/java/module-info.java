/** An in-process cluster and a deterministic simulator, for testing services and Quorate itself. */
module io.quorate.testkit {
    requires java.sql;
    requires org.slf4j;
    requires transitive io.quorate;
    requires io.quorate.durability;

    exports io.quorate.testkit;
}
