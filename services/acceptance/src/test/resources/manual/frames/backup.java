public class Examples extends SnippetFixtures {
    public void aBackupBecomesANewCluster() {
        LocalCluster cluster = cluster(Counter::new);
        Administrator administrator = cluster.administrator();
        cluster.client().invoke(bytes(""));
        //@ swap "db1" => "127.0.0.1"
        //@ run administrator.backup
        assertThat(backup.service()).contains("counter");
        closing(Replica.start(path("new/replica-0"), new Counter()));
        assertThat(text(closing(Client.connect(path("new/client"))).invoke(bytes("")))).isEqualTo("2");
    }
}
