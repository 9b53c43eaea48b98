endorange_module(report PUBLIC endorange::phantoms endorange::ranging)
