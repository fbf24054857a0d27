"""What imports store on a flat sheet. A sheet's settings and steps are in `host/sheets`, as discs need them too."""
