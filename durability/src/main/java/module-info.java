/** The log, checkpoints, state transfer and backups. Applications reach them through the core's API. */
module io.quorate.durability {
    requires transitive io.quorate;
    requires micrometer.core;
    requires micrometer.registry.prometheus;
    requires org.slf4j;

    exports io.quorate.durability.disk.simulated to
            io.quorate.testkit;
    exports io.quorate.durability.files to
            io.quorate.testkit;
    exports io.quorate.durability.transfer to
            io.quorate.testkit;

    provides io.quorate.maintenance.MaintenanceProvider with
            io.quorate.durability.backup.FileMaintenance;
    provides io.quorate.storage.StorageProvider with
            io.quorate.durability.files.FileStorageProvider;
    provides io.quorate.execution.recovery.TransferProvider with
            io.quorate.durability.transfer.CollaborativeTransfer;
}
