package io.quorate.runtime;

import static java.util.Objects.requireNonNull;

import io.quorate.Cluster;
import io.quorate.ConfigurationException;
import io.quorate.FaultModel;
import io.quorate.Progress;
import io.quorate.identity.NewClusterKeys;
import io.quorate.identity.ReplicaKeyPairs;
import io.quorate.identity.ReplicaKeysPem;
import io.quorate.membership.View;
import io.quorate.runtime.directory.ClusterDirectoryWriter;
import io.quorate.runtime.directory.InitialBackup;
import io.quorate.runtime.directory.StoragePaths;
import io.quorate.settings.EnvironmentSettings;
import io.quorate.settings.NetworkAddress;
import io.quorate.settings.Setting;
import io.quorate.settings.SettingCatalog;
import io.quorate.settings.Settings;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link Cluster.Builder}. */
public final class ClusterBuilder implements Cluster.Builder {
    private final Map<Integer, NetworkAddress> addresses = new TreeMap<>();
    private final Map<Integer, ReplicaKeyPairs> ownKeys = new TreeMap<>();
    private FaultModel model = FaultModel.BYZANTINE;
    private Settings given = Settings.none(Setting.Scope.BOTH);

    private int serviceVersion = 1;
    private @Nullable Path backup;
    private Progress progress = Progress.NONE;

    /** For {@link java.util.ServiceLoader}. */
    public ClusterBuilder() {}

    @Override
    public Cluster.Builder replica(int id, String host, int port) {
        if (id < 0 || addresses.containsKey(id)) {
            throw new ConfigurationException("Replica " + id + " needs an id of its own that is not negative.");
        }
        NetworkAddress address = NetworkAddress.advertised(id, host, port);
        if (addresses.containsValue(address)) {
            throw new ConfigurationException("Replica " + id + " cannot share " + address + " with another replica.");
        }
        addresses.put(id, address);
        return this;
    }

    @Override
    public Cluster.Builder replica(int id, String host, int port, String publicKeys) {
        ReplicaKeyPairs keys = ReplicaKeysPem.publicKeys(publicKeys, "The keys of replica " + id);
        ownKeys.forEach((other, taken) -> {
            if (keys.sharesOneWith(taken)) {
                throw new ConfigurationException(
                        "Replica " + id + " has a key of replica " + other + "'s; each needs its own.");
            }
        });
        replica(id, host, port);
        ownKeys.put(id, keys);
        return this;
    }

    @Override
    public Cluster.Builder faultModel(FaultModel chosen) {
        model = requireNonNull(chosen, "model");
        return this;
    }

    @Override
    public Cluster.Builder serviceVersion(int version) {
        if (version < 1) {
            throw new ConfigurationException("A service's versions count from 1, so " + version + " is none.");
        }
        serviceVersion = version;
        return this;
    }

    @Override
    public Cluster.Builder set(String key, String value) {
        given = given.with(key, value);
        return this;
    }

    @Override
    public Cluster.Builder restore(Path file, Progress listener) {
        backup = requireNonNull(file, "backup");
        progress = requireNonNull(listener, "progress");
        return this;
    }

    @Override
    public Cluster build() {
        Settings settings = EnvironmentSettings.read(Setting.Scope.BOTH).overriddenBy(given);
        if (addresses.isEmpty() || addresses.size() > View.MAX_MEMBERS) {
            throw new ConfigurationException(
                    "A cluster has 1 to " + View.MAX_MEMBERS + " replicas, not " + addresses.size() + ".");
        }
        long hosts =
                addresses.values().stream().map(NetworkAddress::host).distinct().count();
        for (String name : settings.ownPorts()) {
            if (hosts < addresses.size()) {
                throw new ConfigurationException(
                        name + " names one port for replicas that share a host; leave the port out.");
            }
        }
        for (String name : settings.outsideDirectories()) {
            if (addresses.size() > 1) {
                throw new ConfigurationException(
                        name + "=" + settings.text(name).orElseThrow() + " would be one directory for all"
                                + " replicas. Move each replica's files later, and set it in that replica's own settings.");
            }
        }
        StoragePaths.checkApart(settings.get(SettingCatalog.LOG_DIR), settings.get(SettingCatalog.CHECKPOINT_DIR));
        if (backup != null && settings.memoryOnly()) {
            throw new ConfigurationException("log.mode=memory writes no files, so it cannot start from a backup.");
        }
        InitialBackup initialBackup = backup == null ? null : new InitialBackup(backup, progress);
        return new ClusterDirectoryWriter(
                settings.consistent(),
                new NewClusterKeys(new NewClusterKeys.Plan(
                        model,
                        addresses,
                        ownKeys,
                        settings.get(SettingCatalog.CERTIFICATE_LIFETIME),
                        initialBackup == null ? serviceVersion : initialBackup.serviceVersion(),
                        first -> initialBackup == null ? null : initialBackup.bindTo(first))),
                initialBackup);
    }
}
