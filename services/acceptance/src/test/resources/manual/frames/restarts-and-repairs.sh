#@ skip systemctl restart because it needs hosts, which HostsIT gives it
