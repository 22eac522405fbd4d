/** A sorted key-value store: the service that replicas run, and its typed client. */
module io.quorate.kv {
    requires transitive io.quorate;

    exports io.quorate.kv;
}
